title: A fixed sequence of 122 trials for RW against Kalman RW, under vague priors
seed: 1

models:
  rw: {use: rw}  # the stock sampling priors are the vague ones
  krw:
    use: krw
    sampling:
      log_prior_var: {dist: Normal, mu: 0, sigma: 2}
      log_outcome_var: {dist: Normal, mu: 0, sigma: 2}
    fitting:
      log_outcome_var: {dist: Uniform, lower: -30, upper: 30}  # free, as in the paper

analysis: {method: mle, evidence: bic}
simulations: 4000

goals:
  selection: {type: model_selection}

designs:
  published_vague:
    cues: [A, B]
    stages:
      - {trials: 61, p_cs: {A: 0.009, B: 0.630, AB: 0.361}, p_us: {A: 0.575, B: 0.994, AB: 0.053}}
      - {trials: 61, p_cs: {A: 0.760, B: 0.019, AB: 0.221}, p_us: {A: 0.865, B: 0.572, AB: 0.694}}

search:
  maximize: selection
  iterations: 285
  simulations: 64
  sequence: {iterations: 3000, simulations: 512}  # go on to one fixed order of trials
  design:
    cues: [A, B]
    stages:
      - {trials: 61, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
      - {trials: 61, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
