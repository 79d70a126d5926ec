description: Pearce's configural model
learner: pearce_configural
response: gaussian

sampling:
  alpha: {dist: Uniform, lower: 0, upper: 1}
  w0: 0
  intercept: 0
  slope: 1
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha: {dist: Uniform, lower: 0, upper: 1}
  w0: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: -10, upper: 10}
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: {dist: TruncatedNormal, mu: 1, sigma: 1, lower: -10, upper: 10}
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
