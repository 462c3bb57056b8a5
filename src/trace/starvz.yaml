# StarVZ's settings for StarMG: a colour for each stage, and the panels that starmg-trace draws.
default:
  base_size: 14
  title:
    active: FALSE
  st:
    active: TRUE
    idleness: TRUE
    outliers: FALSE
    makespan: TRUE
    labels: "ALL"
  kiteration:
    active: FALSE
  starpu:
    active: FALSE
  submitted:
    active: FALSE
  ready:
    active: TRUE
    step: 0.1
  mpistate:
    active: FALSE
  mpiconcurrent:
    active: TRUE
  app_tasks:
    av: {color: "#9467bd", use: TRUE}
    pack: {color: "#e15759", use: TRUE}
    uv: {color: "#76b7b2", use: TRUE}
    vuv: {color: "#6b9ac4", use: TRUE}
    diagonal: {color: "#f28e2b", use: TRUE}
    fused: {color: "#4e79a7", use: TRUE}
    reverse: {color: "#edc948", use: TRUE}
    reduce: {color: "#59a14f", use: TRUE}
    convert: {color: "#ff9da7", use: TRUE}
    exchange: {color: "#c00000", use: TRUE}
    all_reduce: {color: "#800040", use: TRUE}
    hop_exchange: {color: "#e06030", use: TRUE}
    fused_exchange: {color: "#a04000", use: TRUE}
    hop: {color: "#86bcb6", use: TRUE}
    doublet: {color: "#499894", use: TRUE}
    stencil: {color: "#a0cbe8", use: TRUE}
    restrict: {color: "#d4a6c8", use: TRUE}
    prolong: {color: "#b07aa1", use: TRUE}
    update: {color: "#8cd17d", use: TRUE}
    reduction: {color: "#f1ce63", use: TRUE}
    block_dot: {color: "#b6992d", use: TRUE}
    block_axpy: {color: "#499894", use: TRUE}
    total: {color: "#d37295", use: TRUE}
    collect: {color: "#e3a2b8", use: TRUE}
    retile: {color: "#bab0ac", use: TRUE}
