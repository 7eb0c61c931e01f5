packages:
  - apps/*
  - packages/*
  - examples/*

allowBuilds:
  esbuild: true
  yarn: false
