description: Beta-binomial observer
learner: beta_binomial
response: gaussian

sampling:
  p0: 0.5
  prior_trials: {dist: Uniform, lower: 1, upper: 10}
  intercept: 0
  slope: 1
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  p0: {dist: Uniform, lower: 0, upper: 1}
  prior_trials: {dist: TruncatedNormal, mu: 2, sigma: 10, lower: 0.1, upper: 100}
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: {dist: TruncatedNormal, mu: 1, sigma: 1, lower: -10, upper: 10}
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
