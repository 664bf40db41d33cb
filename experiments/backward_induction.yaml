title: With a horizon, a state's value depends on the time
lecture: RL algorithms
topic: Planning, and learning a model
order: 1127
source: UCSB CS292F, lecture 5 (a definition with no published figure)
description: >-
  A road has five states, a toll of 2 between them and a prize of 10 at the end. With five steps in all, a state is worth
  driving on from only while the prize can still be reached.
env: {type: mdp, file: data/toll_road.csv}
horizon: 5
agents: {Backward induction: backward_induction}
figures:
  - {kind: values, panels: time, where: {time: [0, 2, 4]}}
expect:
  - {table: values, where: {time: 0}, by: state, value: {1: 2, 2: 4, 3: 6, 4: 8, 5: 10}, basis: exact}
  - {table: values, where: {time: 2}, by: state, value: {1: 0, 2: 0, 3: 6, 4: 8, 5: 10}, basis: exact}
  - {table: values, where: {time: 4}, by: state, value: {1: 0, 2: 0, 3: 0, 4: 0, 5: 10}, basis: exact}
