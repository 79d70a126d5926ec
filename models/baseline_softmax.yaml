description: No learning, with a fixed preference for option 0
learner: preference
response: softmax

sampling:
  preference: {dist: Normal, mu: 0, sigma: 1}
  beta: 0

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  preference: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  beta: 0
