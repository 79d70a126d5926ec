description: Kalman Rescorla-Wagner
learner: krw
response: gaussian

sampling:
  log_prior_var: {dist: Normal, mu: 0, sigma: 2.83}
  log_diffusion_var: -20
  log_outcome_var: 0
  w0: 0
  intercept: 0
  slope: 1
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  log_prior_var: {dist: TruncatedNormal, mu: 0, sigma: 2.83, lower: -30, upper: 30}
  log_diffusion_var: {dist: TruncatedNormal, mu: -5, sigma: 3, lower: -30, upper: 30}
  log_outcome_var: 0  # only the variances' ratios matter, so one of the three is fixed
  w0: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: -10, upper: 10}
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: {dist: TruncatedNormal, mu: 1, sigma: 1, lower: -10, upper: 10}
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
