description: No learning, with responses around a constant
learner: constant
response: gaussian

sampling:
  intercept: {dist: Uniform, lower: 0, upper: 1}
  slope: 0
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: 0
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
