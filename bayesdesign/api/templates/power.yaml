# Run it with: bayesdesign run power.yaml
title: How many people and trials do I need?
seed: 1

models:
  rw:
    use: rw_softmax
    sampling:
      beta: {dist: Normal, mu: 5, sigma: 1.5}  # inverse temperature

measurement:
  dropout: 0.1  # the share of recruited people who give no data

simulations: 300  # use 1000 or more for the figure that you report

goals:  # `bayesdesign list` shows the other types
  difference:
    type: group_difference
    parameter: alpha
    groups:  # the groups may differ in any prior
      patients: {participants: 40, sampling: {alpha: {dist: Normal, mu: 0.35, sigma: 0.15}}}
      controls: {participants: 40, sampling: {alpha: {dist: Normal, mu: 0.45, sigma: 0.15}}}

designs:
  reversal_task:
    reversal: {trials: 160, reverse_every: 20, reward_probability: 0.8}

sweep:
  grid:
    participants: [60, 100, 140]  # in all, shared between the groups in the ratio above
    trials: [100, 200]
  target: 0.8
  cost: {participant: 20, trial: 0.05}  # per person, and per trial of each person
