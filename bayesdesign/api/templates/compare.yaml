# Run it with: bayesdesign run compare.yaml
title: Which design tells my models apart?
seed: 1

models:  # `bayesdesign list` shows the stock models
  rw:
    use: rw
    response: rating  # bounded expectancy ratings; scr is skin conductance, which is far noisier
    sampling:  # the people you expect; what you leave out keeps a vague prior
      alpha: {dist: Normal, mu: 0.3, sigma: 0.1}
      sd: 0.2  # response noise, on a rating scale from 0 to 1
    fitting: {w0: 0}
  kalman:
    use: krw
    response: rating
    sampling: {sd: 0.2}
    fitting: {w0: 0}

measurement:
  responses: {every: 2}  # a rating on every second trial
  non_learners: 0.15  # the share who follow no model
  missed: 0.05

simulations: 500

goals:
  selection: {type: model_selection}  # add `participants: 30` to select one model for a group

designs:  # what you would otherwise run
  backward_blocking:
    notation: "26AB+ | 26A+ | 4A?/4B?"

search:  # delete this block to score the designs above and no more
  maximize: selection
  iterations: 40
  design:
    cues: [A, B]
    draw: exact  # fixed counts in shuffled order
    limits: {max_us: 30, max_run: 4}  # kept by every participant's sequence
    stages:
      - {trials: 30, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
      - {trials: 30, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}

robustness:
  idealised:  # what a plan would promise if everyone learned and rated every trial
    measurement: {}
