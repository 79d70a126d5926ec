description: Delta rule that also updates the options that were passed over
learner: q_counterfactual
response: softmax

sampling:
  alpha: {dist: Uniform, lower: 0, upper: 1}
  alpha_unchosen: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral  # 0.5, or 0 in a task with losses
  midpoint: neutral
  beta: {dist: Uniform, lower: 1, upper: 10}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha: {dist: Uniform, lower: 0, upper: 1}
  alpha_unchosen: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral
  midpoint: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
