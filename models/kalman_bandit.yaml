description: A Kalman filter for each option, with a bonus for uncertainty
learner: kalman_bandit
response: softmax

sampling:
  log_diffusion_var: {dist: Uniform, lower: -5, upper: 0}
  log_prior_var: 0  # as uncertain as after one outcome
  bonus: {dist: Uniform, lower: 0, upper: 0.3}
  decay: 1
  q0: neutral  # 0.5, or 0 in a task with losses
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  log_diffusion_var: {dist: TruncatedNormal, mu: -2, sigma: 2, lower: -10, upper: 5}
  log_prior_var: 0
  bonus: {dist: TruncatedNormal, mu: 0, sigma: 0.5, lower: -5, upper: 5}
  decay: 1
  q0: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
