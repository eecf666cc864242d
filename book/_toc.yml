format: jb-book
root: index
parts:
  - caption: Start here
    chapters:
      - file: start/install
      - file: start/first-fit
      - file: start/formulas
      - file: start/tuning
      - file: start/averaging
      - file: start/bad-rows
      - file: start/kernel-svr
      - file: start/classifier
      - file: start/for-r-users
      - file: start/command-line
  - caption: Derivations
    chapters:
      - file: derivations/svr
      - file: derivations/adaptive-ridge
      - file: derivations/al0
      - file: derivations/native-qp
      - file: derivations/selection
      - file: derivations/nhsvm
      - file: derivations/cone-model
      - file: derivations/dnpc
      - file: derivations/sparse-classifier
  - caption: Experiments
    chapters:
      - file: experiments/simulation
      - file: experiments/real-data
      - file: experiments/heavy-tails
      - file: experiments/classification
  - caption: Where we depart from the papers
    chapters:
      - file: departures/svr
      - file: departures/nhsvm
  - caption: Reference
    chapters:
      - file: reference/api
      - file: reference/saved-models
      - file: reference/limits
      - file: reference/benchmarks
      - file: reference/data
      - file: reference/bibliography
      - file: reference/architecture
