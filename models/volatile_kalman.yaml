description: Volatile Kalman filter, in conditioning
learner: volatile_kalman
response: gaussian

sampling:
  lam: {dist: Uniform, lower: 0, upper: 1}
  v0: {dist: Uniform, lower: 0.01, upper: 0.2}
  noise: {dist: Uniform, lower: 0.05, upper: 1}
  m0: 0
  intercept: 0
  slope: 1
  sd: {dist: Uniform, lower: 0.05, upper: 0.5}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  lam: {dist: Uniform, lower: 0, upper: 1}
  v0: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: 0.0001, upper: 10}
  noise: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
  m0: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: -10, upper: 10}
  intercept: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  slope: {dist: TruncatedNormal, mu: 1, sigma: 1, lower: -10, upper: 10}
  sd: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
