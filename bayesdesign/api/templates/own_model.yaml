# Edit my_model.py, try it with `bayesdesign check own_model.yaml`, then: bayesdesign run own_model.yaml
title: Can I recover the parameters of my own model?
seed: 1

models:
  mine:
    use: my_model.py  # loading it runs its code
    sampling:  # a parameter that you leave out is uniform over its range
      alpha_pos: {dist: Normal, mu: 0.4, sigma: 0.15}
      alpha_neg: {dist: Normal, mu: 0.4, sigma: 0.15}
      stickiness: {dist: Normal, mu: 1, sigma: 0.5}
      beta: {dist: Normal, mu: 5, sigma: 1}
  without_stickiness:
    use: my_model.py
    sampling: {stickiness: 0}
    fitting: {stickiness: 0}  # a number fixes a parameter

simulations: 500

goals:
  recovery: {type: internal_correlation, model: mine, parameter: alpha_pos - alpha_neg, participants: 40, threshold: 0.5}
  # The rates are equal on average, so a bias in their difference is a false asymmetry.
  bias: {type: estimation_error, model: mine, parameter: alpha_pos - alpha_neg, loss: signed}
  bias_if_ignored:
    {type: estimation_error, model: mine, fit_with: without_stickiness, parameter: alpha_pos - alpha_neg, loss: signed}

designs:
  reversal_task:
    reversal: {trials: 240, reverse_every: 30, reward_probability: 0.75}
