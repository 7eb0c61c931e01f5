- id: gpuc-check
  name: gpuc check
  description: Report hazards in GPU kernels.
  entry: gpuc check --skip-unfit
  language: node
  files: '(?i)\.(s|asm|amdgcn|isa|mir|co|hsaco|o)$'
  # gpuc starts threads of its own.
  require_serial: true
- id: gpuc-check-system
  name: gpuc check
  description: The same, with the gpuc that is on the path.
  entry: gpuc check --skip-unfit
  language: system
  files: '(?i)\.(s|asm|amdgcn|isa|mir|co|hsaco|o)$'
  require_serial: true
