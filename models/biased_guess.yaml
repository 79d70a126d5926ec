description: No learning, with a fixed chance of choosing option 0
learner: biased_guess
response: softmax

sampling:
  bias: {dist: Uniform, lower: 0, upper: 1}
  beta: 0  # it learns no values

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  bias: {dist: Uniform, lower: 0.0001, upper: 0.9999}
  beta: 0
