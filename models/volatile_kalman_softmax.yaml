description: A volatile Kalman filter for each option
learner: volatile_kalman
response: softmax

sampling:
  lam: {dist: Uniform, lower: 0, upper: 1}
  v0: {dist: Uniform, lower: 0.01, upper: 0.2}
  noise: {dist: Uniform, lower: 0.05, upper: 1}
  m0: neutral  # 0.5, or 0 in a task with losses
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  lam: {dist: Uniform, lower: 0, upper: 1}
  v0: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: 0.0001, upper: 10}
  noise: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: 0.001, upper: 10}
  m0: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
