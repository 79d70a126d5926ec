description: A binary hierarchical Gaussian filter for each option
learner: binary_hgf
response: softmax

sampling:
  omega2: {dist: Uniform, lower: -5, upper: -1}
  omega3: {dist: Uniform, lower: -7, upper: -3}
  kappa: 1
  m2_0: 0  # a chance of 0.5
  s2_0: 1
  m3_0: 0
  s3_0: 1
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  omega2: {dist: TruncatedNormal, mu: -3, sigma: 2, lower: -10, upper: 2}
  omega3: {dist: TruncatedNormal, mu: -5, sigma: 2, lower: -12, upper: 1}
  kappa: 1
  m2_0: 0
  s2_0: 1
  m3_0: 0
  s3_0: 1
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
