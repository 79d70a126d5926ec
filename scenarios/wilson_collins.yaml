title: Can five simple models of a two-armed bandit be told apart? (Wilson & Collins 2019, Box 5)
seed: 1

models:  # the stock rates, bias and noise are uniform on 0 to 1, as in the paper
  guess: {use: biased_guess}
  win_stay_lose_shift: {use: win_stay_lose_shift}
  rw:
    use: rw_softmax
    sampling:
      # The paper's 1 + Exponential(1)
      beta: &inverse_temperature {dist: Exponential, lam: 1, lower: 1}
  kernel:
    use: choice_kernel
    sampling: {beta_kernel: *inverse_temperature}
  rw_kernel:
    use: rw_choice_kernel
    sampling: {beta: *inverse_temperature, beta_kernel: *inverse_temperature}

analysis: {method: mle, evidence: bic}
simulations: 1000

goals:
  selection: {type: model_selection}

designs:
  two_arms:
    bandit:
      stages:
        - {trials: 1000, p_reward: [0.2, 0.8]}
