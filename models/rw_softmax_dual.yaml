description: Delta rule with separate rates for positive and negative prediction errors
learner: q_dual
response: softmax

sampling:
  alpha_pos: {dist: Uniform, lower: 0, upper: 1}
  alpha_neg: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral  # 0.5, or 0 in a task with losses
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha_pos: {dist: Uniform, lower: 0, upper: 1}
  alpha_neg: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
