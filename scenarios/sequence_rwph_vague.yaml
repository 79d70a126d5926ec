title: A fixed sequence of 120 trials for RW against three hybrids, under vague priors
seed: 1

models:  # the stock sampling priors are the vague ones
  rw: {use: rw}
  rwph_v: {use: rwph_v}
  rwph_a: {use: rwph_a}
  rwph_va: {use: rwph_va}

analysis: {method: mle, evidence: bic}
simulations: 2000

goals:
  selection: {type: model_selection}

designs:
  published_vague:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: 0.562, B: 0.438}, p_us: {A: 0.655, B: 0.021}}
      - {trials: 60, p_cs: {A: 0.250, B: 0.750}, p_us: {A: 0.430, B: 0.980}}

search:
  maximize: selection
  iterations: 285
  simulations: 32
  sequence: {iterations: 1200, simulations: 192}  # go on to one fixed order of trials
  design:  # unlike the published design, it may show the two cues together
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
      - {trials: 60, p_cs: {A: free, B: free, AB: free}, p_us: {A: free, B: free, AB: free}}
