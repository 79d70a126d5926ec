title: Rescorla-Wagner against three Pearce-Hall hybrids, under vague priors
seed: 1

models:  # the stock sampling priors are the vague ones
  rw: {use: rw}
  rwph_v: {use: rwph_v}
  rwph_a: {use: rwph_a}
  rwph_va: {use: rwph_va}

analysis: {method: mle, evidence: bic}
simulations: 1000

goals:
  selection: {type: model_selection}

designs:
  reversal:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: 0.6, B: 0.4}, p_us: {A: 0.3333, B: 0}}
      - {trials: 60, p_cs: {A: 0.4103, B: 0.5897}, p_us: {A: 0, B: 0.3043}}
  published_point:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: 0.312, B: 0.688}, p_us: {A: 0.377, B: 0.992}}
      - {trials: 60, p_cs: {A: 0.419, B: 0.581}, p_us: {A: 0.651, B: 0.020}}
  published_vague:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: 0.562, B: 0.438}, p_us: {A: 0.655, B: 0.021}}
      - {trials: 60, p_cs: {A: 0.250, B: 0.750}, p_us: {A: 0.430, B: 0.980}}

search:
  maximize: selection
  iterations: 285
  simulations: 32
  design:
    cues: [A, B]
    stages:
      - {trials: 60, p_cs: {A: free, B: free}, p_us: {A: free, B: free}}
      - {trials: 60, p_cs: {A: free, B: free}, p_us: {A: free, B: free}}
