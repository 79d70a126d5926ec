title: A fixed sequence of only 30 trials for RW against Kalman RW
seed: 1

models:
  rw:
    use: rw
    sampling: {alpha: 0.08, sd: 0.2}
  krw:
    use: krw
    sampling: {log_prior_var: 0, log_diffusion_var: -20, log_outcome_var: 1.3863, sd: 0.2}
    fitting:
      log_outcome_var: {dist: Uniform, lower: -30, upper: 30}  # free, as in the paper

analysis: {method: mle, evidence: bic}
simulations: 4000

goals:
  selection: {type: model_selection}

designs:
  published_shortened:  # the published design, cut from 122 trials to 30
    cues: [A, B]
    stages:
      - {trials: 15, p_cs: {A: 0.670, B: 0.025, AB: 0.305}, p_us: {A: 0.990, B: 0.012, AB: 0.373}}
      - {trials: 15, p_cs: {A: 0.254, B: 0.348, AB: 0.398}, p_us: {A: 0.099, B: 0.506, AB: 0.009}}

search:
  maximize: selection
  iterations: 285
  simulations: 64
  sequence: {iterations: 3000, simulations: 1024}  # go on to one fixed order of trials
  design:
    cues: [A, B]
    stages:
      - {trials: 15, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
      - {trials: 15, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
