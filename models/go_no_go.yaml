description: Go/no-go learning with a go bias, a Pavlovian bias and lapses
learner: go_no_go
response: softmax_lapse

sampling:
  alpha: {dist: Uniform, lower: 0, upper: 1}
  go_bias: {dist: Normal, mu: 0, sigma: 1}
  pavlovian: {dist: Uniform, lower: 0, upper: 1}
  beta: {dist: Uniform, lower: 1, upper: 10}
  lapse: {dist: Uniform, lower: 0, upper: 0.2}

fitting:  # mle uses the bounds alone; map and pymc also use the shapes
  alpha: {dist: Uniform, lower: 0, upper: 1}
  go_bias: {dist: TruncatedNormal, mu: 0, sigma: 2, lower: -10, upper: 10}
  pavlovian: {dist: TruncatedNormal, mu: 0, sigma: 1, lower: -5, upper: 5}
  beta: {dist: TruncatedNormal, mu: 0, sigma: 10, lower: 0, upper: 100}
  lapse: {dist: TruncatedNormal, mu: 0, sigma: 0.2, lower: 0, upper: 1}
