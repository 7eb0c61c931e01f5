// llvm-mc does not make of llc's assembly quite the object that llc would have written itself.

/** An instruction and its bytes. Comments may push those to a later line; a fixup shows as a letter. */
const ENCODED =
  /^\t[a-z].*?(?:\n +;.*)*?(?:\n +)?; encoding: \[((?:0x[\da-f]{2},)*0x[\da-f]{2})\]$(?!\n +; +fixup )/gm;
const HINT_ENCODING =
  /^(\ts_(?:nop|clause|delay_alu|wait_alu|waitcnt_depctr) .*?) *; encoding: .*$/gm;
const ODD_KERNEL_NAME = /^(\t\.amdhsa_kernel )(?![a-z_][\w.$]*$)(.+)/gim;

/** Takes assembly from `llc -show-mc-encoding`. */
export function mendAssemblyForMc(assembly: string): string {
  return quoteKernelNames(useEncodings(assembly));
}

/** Some bits have no syntax, such as the cache bits of gfx90a's `buffer_wbl2`. */
function useEncodings(assembly: string): string {
  return assembly.replace(ENCODED, '\t.byte $1');
}

/** llc quotes a name everywhere but in this directive. */
function quoteKernelNames(assembly: string): string {
  return assembly.replace(
    ODD_KERNEL_NAME,
    (_, directive: string, name: string) => `${directive}"${name.replace(/["\\]/g, '\\$&')}"`,
  );
}

/** An edit may change these instructions, which would leave the bytes in their comments stale. */
export function withoutHintEncodings(assembly: string): string {
  return assembly.replace(HINT_ENCODING, '$1');
}
