description: Binary hierarchical Gaussian filter, in conditioning
learner: binary_hgf
response: gaussian

sampling:
  omega2: {dist: Uniform, lower: -5, upper: -1}
  omega3: {dist: Uniform, lower: -7, upper: -3}
  kappa: 1
  m2_0: 0
  s2_0: 1
  m3_0: 0
  s3_0: 1
  intercept: 0
  slope: 1
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  omega2: {dist: TruncatedNormal, mu: -3, sigma: 2, lower: -10, upper: 2}
  omega3: {dist: TruncatedNormal, mu: -5, sigma: 2, lower: -12, upper: 1}
  kappa: 1
  m2_0: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: -5, upper: 5}
  s2_0: 1
  m3_0: 0
  s3_0: 1
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: {dist: TruncatedNormal, mu: 1, sigma: 1, lower: -10, upper: 10}
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
