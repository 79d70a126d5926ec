description: Delta rule whose values drive a diffusion to a choice and its reaction time
learner: q
response: diffusion

sampling:
  alpha: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral  # 0.5, or 0 in a task with losses
  beta: {dist: Uniform, lower: 1, upper: 5}
  boundary: {dist: Uniform, lower: 1, upper: 2}
  non_decision: {dist: Uniform, lower: 0.2, upper: 0.4}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha: {dist: Uniform, lower: 0, upper: 1}
  q0: neutral
  beta: {dist: TruncatedNormal, mu: 0, sigma: 6, lower: 0, upper: 50}
  boundary: {dist: TruncatedNormal, mu: 1.5, sigma: 1, lower: 0.1, upper: 8}
  non_decision: {dist: TruncatedNormal, mu: 0.2, sigma: 0.25, lower: 0, upper: 2}
