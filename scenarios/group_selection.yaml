title: How many people does it take to name the right model?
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
simulations: 200

goals:
  selection: {type: model_selection, participants: 50}

designs:
  backward_blocking:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {AB: 1}, p_us: {AB: 1}}
      - {trials: 60, p_cs: {A: 1}, p_us: {A: 1}}
      - {trials: 1, p_cs: {A: 1}, p_us: {A: 0}}
      - {trials: 1, p_cs: {B: 1}, p_us: {B: 0}}
  published_vague:
    cues: [A, B]
    stages:
      - {trials: 61, p_cs: {A: 0.009, B: 0.630, AB: 0.361}, p_us: {A: 0.575, B: 0.994, AB: 0.053}}
      - {trials: 61, p_cs: {A: 0.760, B: 0.019, AB: 0.221}, p_us: {A: 0.865, B: 0.572, AB: 0.694}}

sweep:
  grid:
    participants: [5, 10, 20, 30, 50]
  target: 0.9
