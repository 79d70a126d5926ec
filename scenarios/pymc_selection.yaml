title: Model selection with full posteriors, in PyMC
seed: 1

models:
  rw:
    use: rw
    sampling: {alpha: 0.08, sd: 0.2}
  krw:
    use: krw
    sampling: {log_prior_var: -1.3863, sd: 0.2}

analysis: {method: pymc, evidence: loo}
simulations: 50

goals:
  selection: {type: model_selection}

designs:
  published_point:
    cues: [A, B]
    stages:
      - {trials: 61, p_cs: {A: 0.670, B: 0.025, AB: 0.305}, p_us: {A: 0.990, B: 0.012, AB: 0.373}}
      - {trials: 61, p_cs: {A: 0.254, B: 0.348, AB: 0.398}, p_us: {A: 0.099, B: 0.506, AB: 0.009}}
