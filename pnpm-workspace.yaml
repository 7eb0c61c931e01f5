packages:
  - apps/*
  - packages/*
  - editors/*
  - examples/*

allowBuilds:
  esbuild: true
  yarn: false
