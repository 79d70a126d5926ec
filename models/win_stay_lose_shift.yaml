description: Repeat a choice after a win and leave it after a loss, with noise
learner: win_stay_lose_shift
response: softmax

sampling:
  epsilon: {dist: Uniform, lower: 0, upper: 1}
  aspiration: neutral  # 0.5, or 0 in a task with losses
  beta: 0  # it learns no values

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  epsilon: {dist: Uniform, lower: 0.0001, upper: 1}
  aspiration: neutral
  beta: 0
