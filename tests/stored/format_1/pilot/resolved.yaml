# The scenario as it was run, with every default written out.
format: 1
title: ''
seed: 1
models:
  m:
    response: softmax
    sampling:
      alpha: {dist: Uniform, lower: 0.0, upper: 1.0}
      q0: 0.5
      beta: {dist: Uniform, lower: 1.0, upper: 10.0}
    fitting:
      alpha: {dist: Uniform, lower: 0.0, upper: 1.0}
      q0: 0.5
      beta: {dist: TruncatedNormal, mu: 0.0, sigma: 10.0, lower: 0.0, upper: 100.0}
    use: rw_softmax
analysis: {method: pymc, evidence: bic, pooling: hierarchical, draws: 100, tune: 100, chains: 2, target_accept: 0.9}
measurement: {score: all, missed: 0.0, dropout: 0.0}
simulations: 1000
goals: {}
designs:
  d:
    reversal: {trials: 20, reversals: 1, reward_probability: 0.8, stimuli: 1, options: 2}
robustness: {}
