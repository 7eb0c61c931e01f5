import { gzipSync } from 'node:zlib';
import { isGpucError } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { describeWith } from '../../../../test/support/llvm.js';
import { formatNamed, instructionsOf } from '../asm/support.js';
import { seeded } from '../examples.js';
import { archive, BITCODE, bundle, compressed, host, joined, kernel, kpack } from './containers.js';
import { kpackReference, object, offloadBinary, tar, zip } from './containers.js';

/** A line for each object, with the places of all its instructions looked up, and for all else. */
async function survey(bytes, picks = []) {
  const source = { size: bytes.length, read: (at, length) => bytes.subarray(at, at + length) };
  const describe = async (content) => {
    if (content.kind === 'packed') return describeAll(await content.open());
    if (content.kind !== 'code') return content.message ?? `skipped ${content.target ?? 'data'}`;
    return content.split().parts.flatMap((read) => {
      const module = read();
      module.functions.forEach((func) => func.metadata);
      const [place] = instructionsOf(module).map(({ location }) => location.binary);
      return place ? [place.member ?? [], place.target, place.symbol].flat().join(' ') : [];
    });
  };
  const describeAll = async (contents) => (await Promise.all(contents.map(describe))).flat();
  return describeAll(
    formatNamed('code-object').contentsOf('f', source, { picks, isFound: false }) ?? [],
  );
}

const a = () => object(kernel('a'));
const b = () => object(kernel('b'), 'gfx1030', '-g', '-dwarf-version=5');
const both = () => bundle({ gfx906: a(), gfx1030: b() });
const BOTH = ['gfx906 a', 'gfx1030 b'];
const inside = (member) => BOTH.map((line) => `${member} ${line}`);
const library = () => host({ '.hip_fatbin': both() });

const CONTAINERS = [
  ['an object', b, ['gfx1030 b']],
  ['an object with version 4 line tables', () => object(kernel('a'), 'gfx906', '-g'), ['gfx906 a']],
  ['a bundle', both, BOTH],
  ...[1, 2, 3].flatMap((version) =>
    ['zstd', 'zlib'].map((method) => [
      `two bundles of version ${version} in ${method}`,
      () =>
        joined(
          compressed(both(), version, method),
          Buffer.alloc(9),
          compressed(both(), version, method),
        ),
      [...BOTH, ...BOTH],
    ]),
  ),
  [
    'a library of two translation units',
    () =>
      host({
        '.hip_fatbin': joined(bundle({ gfx906: a() }), Buffer.alloc(20_000), compressed(both())),
      }),
    ['gfx906 a', ...BOTH],
  ],
  [
    'an offload binary',
    () => host({ '.llvm.offloading': offloadBinary(a(), 'gfx906') }),
    ['gfx906 a'],
  ],
  [
    "a program's data",
    () => host({ '.rodata': joined('CCOB and \x7fELF\x02\x01\x01', a(), 'x', compressed(both())) }),
    ['gfx906 a', ...BOTH],
  ],
  [
    'an archive',
    () => archive({ 'x.txt': joined('odd'), 'a-very-long-name.o': library() }),
    inside('a-very-long-name.o'),
  ],
  [
    'a wheel',
    () => zip({ 'p/x.py': joined('pass'), 'p/k.a': archive({ 'k.o': library() }) }),
    inside('p/k.a > k.o'),
  ],
  ['a gzip stream', () => gzipSync(both()), inside('(gzip)')],
  ['a plain kpack', () => kpack({ gfx906: a(), gfx1030: b() }, 'none'), inside('lib/libk.so#0')],
  [
    'a zstd kpack',
    () => kpack({ gfx906: a(), gfx1030: b() }, 'zstd-per-kernel'),
    inside('lib/libk.so#0'),
  ],
];

const LONG_NAME = `${'folder/'.repeat(16)}libk.so`;

/** Cutting off a last byte need not make these malformed. */
const OPEN_ENDED = [
  ...['gnu', 'pax', 'ustar'].map((format) => [
    `a tar file in the ${format} format`,
    () => tar({ 'x.txt': joined('odd'), [LONG_NAME]: library(), 'a.co': a() }, format),
    [...inside(LONG_NAME), 'a.co gfx906 a'],
  ]),
  [
    'a compressed tar file in a wheel',
    () => zip({ 'k.tgz': gzipSync(tar({ 'k.o': library() })) }),
    inside('k.tgz > (gzip) > k.o'),
  ],
  [
    'a ZIP file behind a script',
    () => joined('#!/bin/sh\n', zip({ 'k.o': library() })),
    inside('k.o'),
  ],
  ['two objects that were joined', () => joined(a(), b()), BOTH],
  ['a program with a bundle joined on', () => joined(host({}), both()), BOTH],
  ["a program's code", () => host({ '.text': joined('x', a()) }, 6), ['gfx906 a']],
  ['a section that is not loaded', () => host({ '.kernels': a() }, 0), ['gfx906 a']],
];

const ALL = [...CONTAINERS, ...OPEN_ENDED];

describeWith(['llvm-mc-22'], 'containers', () => {
  it.each(ALL)('give every object in %s', async (_, build, expected) => {
    expect(await survey(build())).toEqual(expected);
  });

  it.each([
    [['gfx90a'], ['gfx90a:xnack+ a', 'gfx90a:xnack- a']],
    [['gfx90a:xnack-'], ['gfx90a:xnack- a']],
    [
      ['gfx906:xnack+', 'gfx1031'],
      ['gfx906 a', 'gfx10-3-generic a'],
    ],
  ])('give for --mcpu=%s what may run there', async (picks, expected) => {
    const targets = ['gfx90a:xnack+', 'gfx90a:xnack-', 'gfx906', 'gfx10-3-generic'];
    const images = targets.map((id) => [
      id,
      object(kernel('a'), id, '-amdhsa-code-object-version=6'),
    ]);
    const lines = await survey(bundle(Object.fromEntries(images)), picks);
    expect(lines.filter((line) => !line.startsWith('skipped gfx'))).toEqual(expected);
    expect(lines).toHaveLength(4);
  });

  it.each([
    [() => bundle({ gfx942: BITCODE }), /gfx942 is LLVM bitcode/],
    [
      () => host({ '__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx942': BITCODE }),
      /gfx942 is LLVM bitcode/,
    ],
    [
      () => host({ '.llvm.offloading': offloadBinary(BITCODE, 'gfx942') }),
      /gfx942 is LLVM bitcode/,
    ],
    [() => archive({ 'k.bc': BITCODE }), /^k.bc: it is LLVM bitcode/],
    [() => zip({ 'k.s': joined('s_endpgm') }), /^k.s: it is assembly/],
    [() => bundle({ gfx600: object('k: s_endpgm', 'gfx600') }), /can't decode .* gfx600/],
    [() => a().with(48, 0xfe), /names no chip/],
    [() => host({ '.hip_fatbin': Buffer.alloc(99) }), /has been emptied/],
    [
      () => host({ '.hip_fatbin': Buffer.alloc(99), '.rocm_kpack_ref': kpackReference('k.kpack') }),
      /moved to k.kpack/,
    ],
    [() => host({ '.nv_fatbin': Buffer.alloc(99) }), /not for AMDGPU/],
    [() => joined('!<thin>\n'), /thin archive/],
  ])('name the code that they cannot give, %#', async (build, expected) => {
    expect(await survey(build())).toEqual([expect.stringMatching(expected)]);
  });

  const flipped = (bytes, at) => Buffer.from(bytes.with(at, bytes.at(at) ^ 1));
  it.each([
    [() => flipped(compressed(both()), -1), /does not match its hash/],
    [() => Buffer.from(compressed(both()).with(20, 1)), /the limit is 1 GiB/],
    [() => flipped(compressed(both()), 16), /does not unpack to/],
    [() => tar({ k: a() }).subarray(0, 600), /it is truncated/],
    [() => flipped(tar({ k: joined(''), l: a() }), 512 + 257), /header at offset 512 is damaged/],
    [() => gzipSync(a()).subarray(0, -1), /unexpected end/],
    [() => joined(both(), '\0\0junk'), /no bundle at offset/],
    [() => archive({ 'k.o': library().subarray(0, 999) }), /its member k.o: it is truncated/],
    [() => flipped(zip({ k: a() }), -53), /its member k: .* checksum/],
  ])('are refused when they contradict themselves, %#', async (build, expected) => {
    await expect(survey(build())).rejects.toThrow(expected);
  });

  it.each(CONTAINERS)('are refused when %s is cut short', async (_, build) => {
    await expect(survey(build().subarray(0, -1))).rejects.toSatisfy(isGpucError);
  });

  it.each(ALL)('give a result or a diagnostic for %s that is damaged', async (_, build) => {
    const original = build();
    const random = seeded(original.length);
    const below = (limit) => random() % limit;
    for (let round = 0; round < Number(process.env.GPUC_MUTATIONS ?? 40); round++) {
      const bytes = Buffer.from(original);
      for (let left = 1 + below(6); left > 0; left--) {
        // Headers and tables stand at either end.
        const at = [below(bytes.length), below(160), bytes.length - 1 - below(700)][below(3)];
        bytes[at] = [0, 0xff, 0x7f, below(256)][below(4)];
      }
      await survey(bytes).catch((error) => {
        if (!isGpucError(error)) throw error;
      });
    }
  });
});
