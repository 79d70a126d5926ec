# Run it with: bayesdesign run compare.yaml
title: Which design tells my models apart?
seed: 1

models:  # `bayesdesign list` shows the stock models
  rw:
    use: rw
    sampling:  # the people you expect; what you leave out keeps a vague prior
      alpha: {dist: Normal, mu: 0.3, sigma: 0.1}
      sd: 0.2  # response noise, where a fully expected outcome gives a response of 1
  kalman:
    use: krw
    sampling: {sd: 0.2}

measurement:
  score: all  # or unreinforced, if trials with an outcome cannot be scored

simulations: 1000

goals:
  selection: {type: model_selection}  # add `participants: 30` to select one model for a group

designs:  # what you would otherwise run
  backward_blocking:
    notation: "28AB+ | 28A+ | 2A?/2B?"

search:  # delete this block to score the designs above and no more
  maximize: selection
  iterations: 100
  design:
    cues: [A, B]
    draw: exact  # fixed counts in shuffled order
    limits: {max_us: 30, max_run: 4}  # kept by every participant's sequence
    stages:
      - {trials: 30, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
      - {trials: 30, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
