const FAMILY = String.raw`(?:[sv]|\[sv\]|si|g|l?ds|t?buffer|flat|global|scratch|image|tensor|cluster)`;
/** The first word of a mnemonic, alone or among a pattern's alternatives: `v_`, `(ds|flat)_`. */
const PREFIX = new RegExp(String.raw`(?:^|\\b|[\^(|:\s])${FAMILY}(?:\|[\w?|]+)?\)?_`, 'i');
/** Registers whose names start as a mnemonic does. */
const REGISTERS = /flat_scr\w*|lds_direct/gi;
const TEXT_TESTS = ['startsWith', 'endsWith', 'includes', 'indexOf', 'match', 'search'];
const PATTERN_TESTS = ['test', 'exec'];

const spellsMnemonic = (text) => PREFIX.test(text.replace(REGISTERS, ''));

function textOf(node) {
  if (node?.type === 'TaggedTemplateExpression') return textOf(node.quasi);
  if (node?.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.raw).join('');
  return typeof node?.value === 'string' ? node.value : '';
}

/**
 * Refuses a regular expression or a test of a substring that picks opcodes by their spelling.
 * Comparing with one whole mnemonic is allowed.
 */
export const noMnemonicPatterns = {
  meta: {
    type: 'problem',
    schema: [],
    messages: {
      pattern: "A pattern on mnemonics belongs in the target's isa/: see docs/architecture.md.",
    },
  },
  create(context) {
    const { sourceCode } = context;
    const report = (node) => context.report({ node, messageId: 'pattern' });
    const isInfo = (node) => /\b(\w*[iI]nfo)\b/.test(node ? sourceCode.getText(node) : '');

    /** Whether `name` was taken out of an `OpcodeInfo` by destructuring. */
    function isInfoName(node) {
      let scope = sourceCode.getScope(node);
      while (scope && !scope.set.has(node.name)) scope = scope.upper;
      const pattern = scope?.set.get(node.name).identifiers[0]?.parent.parent;
      if (pattern?.type !== 'ObjectPattern') return false;
      return [pattern.typeAnnotation, pattern.parent.init, pattern.parent.key].some(isInfo);
    }

    function isMnemonic(node) {
      if (node?.type === 'ChainExpression') return isMnemonic(node.expression);
      const isMember = node?.type === 'MemberExpression';
      const name = isMember ? node.property.name : node?.name;
      if (name === 'opcode' || name === 'mnemonic') return true;
      return name === 'name' && (isMember ? isInfo(node.object) : isInfoName(node));
    }

    return {
      'Literal[regex]'(node) {
        if (spellsMnemonic(node.regex.pattern)) report(node);
      },
      ':matches(NewExpression, CallExpression)[callee.name="RegExp"]'(node) {
        if (spellsMnemonic(textOf(node.arguments[0]))) report(node);
      },
      'CallExpression[callee.type="MemberExpression"]'(node) {
        const { object, property } = node.callee;
        const [argument] = node.arguments;
        if (PATTERN_TESTS.includes(property.name)) {
          if (isMnemonic(argument) && !spellsMnemonic(object.regex?.pattern ?? '')) report(node);
        } else if (TEXT_TESTS.includes(property.name)) {
          const text = textOf(argument);
          // A directive stands where an opcode does. A list of opcodes is searched for whole names.
          if (text.startsWith('.') || /opcodes$/i.test(sourceCode.getText(object))) return;
          if (isMnemonic(object) || spellsMnemonic(text)) report(node);
        }
      },
    };
  },
};
