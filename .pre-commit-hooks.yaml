- id: gpuc-check
  name: gpuc check
  description: Report hazards in GPU kernels.
  entry: gpuc check
  language: node
  files: '(?i)\.(s|asm|mir|co|hsaco)$'
  # gpuc starts threads of its own.
  require_serial: true
- id: gpuc-check-system
  name: gpuc check
  description: The same, with the gpuc that is on the path.
  entry: gpuc check
  language: system
  files: '(?i)\.(s|asm|mir|co|hsaco)$'
  require_serial: true
