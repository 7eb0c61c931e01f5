/** Lacks a wait, on any chip. */
export const FAULTY =
  'k:\n  global_load_dword v2, v[0:1], off\n  v_add_f32 v3, v2, v2\n  s_endpgm\n';
export const MENDED = FAULTY.replace('  v_add', '  s_waitcnt vmcnt(0)\n  v_add');
/** Draws the warning `barrier-lds`. */
export const AT_BARRIER = 'k:\n  ds_write_b32 v2, v1\n  s_barrier\n  s_endpgm\n';

export const json = (value) => JSON.stringify(value, undefined, 2);

/** Runs `gpuc check --format=json`; `found` has each diagnostic as `file:line severity rule`. */
export function check(box, args, options?) {
  const { status, stdout, stderr } = box.gpuc(['check', '--format=json', ...args], options);
  const document = stdout === '' ? { diagnostics: [] } : JSON.parse(stdout);
  const found = document.diagnostics.map(
    ({ location, severity, rule }) => `${location.file}:${location.line} ${severity} ${rule}`,
  );
  return { ...document, status, stderr, found };
}
