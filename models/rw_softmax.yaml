description: Delta rule with softmax choice, as in COMPASS
learner: q
response: softmax

sampling:
  alpha: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral  # 0.5, or 0 in a task with losses
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
