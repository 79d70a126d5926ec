title: Power over trials and participants (the heat maps of Beeckmans et al. 2023)
seed: 1

models:
  rw:
    use: rw_softmax
    sampling:
      alpha: {dist: Normal, mu: 0.7, sigma: 0.1}
      beta: {dist: Normal, mu: 1.5, sigma: 0.5}

simulations: 1000

goals:
  IC sd 0.05:
    {type: internal_correlation, parameter: alpha, participants: 200, threshold: 0.5,
     sampling: {alpha: {dist: Normal, mu: 0.7, sigma: 0.05}}}
  IC sd 0.1:
    {type: internal_correlation, parameter: alpha, participants: 200, threshold: 0.5,
     sampling: {alpha: {dist: Normal, mu: 0.7, sigma: 0.1}}}
  IC sd 0.2:
    {type: internal_correlation, parameter: alpha, participants: 200, threshold: 0.5,
     sampling: {alpha: {dist: Normal, mu: 0.7, sigma: 0.2}}}
  EC rho 0.1: {type: external_correlation, test: separate, parameter: alpha, participants: 200, correlation: 0.1}
  EC rho 0.2: {type: external_correlation, test: separate, parameter: alpha, participants: 200, correlation: 0.2}
  EC rho 0.4: {type: external_correlation, test: separate, parameter: alpha, participants: 200, correlation: 0.4}
  GD d 0.2:
    type: group_difference
    test: separate
    parameter: alpha
    groups:
      first: {participants: 100}
      second: {participants: 100, sampling: {alpha: {dist: Normal, mu: 0.68, sigma: 0.1}}}
  GD d 0.4:
    type: group_difference
    test: separate
    parameter: alpha
    groups:
      first: {participants: 100}
      second: {participants: 100, sampling: {alpha: {dist: Normal, mu: 0.66, sigma: 0.1}}}
  GD d 0.6:
    type: group_difference
    test: separate
    parameter: alpha
    groups:
      first: {participants: 100}
      second: {participants: 100, sampling: {alpha: {dist: Normal, mu: 0.64, sigma: 0.1}}}

designs:
  reversal_task:
    reversal: {trials: 80, reverse_every: 40, reward_probability: 0.8, stimuli: 2}

sweep:
  grid:
    trials: [80, 240, 400, 560, 720, 880]
    participants: [40, 60, 80, 100, 120, 140, 160, 180, 200]  # for GD, both groups together
