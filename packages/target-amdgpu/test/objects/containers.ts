// Builds containers byte by byte, so that tests need no bundler, archiver or ZIP program.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { crc32, deflateRawSync, deflateSync } from 'node:zlib';
import { encode } from '@msgpack/msgpack';
import { runTool } from '../../../../test/support/llvm.js';
import { folderWith } from '../asm/support.js';

export const joined = (...parts) =>
  Buffer.concat(
    parts.flat().map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)),
  );
const u16 = (...all) => Buffer.from(Uint16Array.from(all).buffer);
const u32 = (...all) => Buffer.from(Uint32Array.from(all).buffer);
const u64 = (...all) => Buffer.from(BigUint64Array.from(all, BigInt).buffer);
const sum = (parts) => parts.reduce((total, part) => total + part.length, 0);

export const BITCODE = joined('BC\xc0\xde', '\0\0amdgcn-amd-amdhsa');

export function kernel(name, count = 1) {
  return `.text\n.globl ${name}\n.p2align 8\n.type ${name},@function\n${name}:
ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(${count})\nv_mov_b32 v2, v1\ns_endpgm
.rodata\n.p2align 6\n.amdhsa_kernel ${name}\n.amdhsa_next_free_vgpr 3\n.amdhsa_next_free_sgpr 1
.amdhsa_group_segment_fixed_size 1024
.end_amdhsa_kernel\n`;
}

const objects = new Map();

/** `target` is a target id, and `flags` are for llvm-mc. */
export function object(text, target = 'gfx906', ...flags) {
  const key = JSON.stringify([text, target, flags]);
  if (!objects.has(key)) {
    const [cpu, setting] = target.split(':');
    const path = join(folderWith({}), 'k.o');
    const features = setting ? [`-mattr=${setting.at(-1)}${setting.slice(0, -1)}`] : [];
    const mc = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, '-filetype=obj', '-o', path];
    const complete =
      cpu === 'gfx90a' ? text.replace('.end_', '.amdhsa_accum_offset 4\n.end_') : text;
    runTool('llvm-mc-22', [...mc, ...features, ...flags], complete);
    objects.set(key, readFileSync(path));
  }
  return objects.get(key);
}

/** From the images by target id. */
export function bundle(images) {
  const entries = [
    ['host-x86_64-unknown-linux-gnu-', Buffer.alloc(0)],
    ...Object.entries(images).map(([target, image]) => [
      `hipv4-amdgcn-amd-amdhsa--${target}`,
      image,
    ]),
  ];
  let at = 32 + entries.reduce((total, [id]) => total + 24 + id.length, 0);
  const table = entries.map(([id, { length }]) =>
    joined(u64((at += length) - length, length, id.length), id),
  );
  return joined(
    '__CLANG_OFFLOAD_BUNDLE__',
    u64(entries.length),
    table,
    entries.map(([, image]) => image),
  );
}

/** A zstd frame of one block that is stored as it is. */
export function zstd(content) {
  return joined(
    '\x28\xb5\x2f\xfd\xa0',
    u32(content.length),
    u32(content.length * 8 + 1).subarray(0, 3),
    content,
  );
}

export function compressed(plain, version = 3, method = 'zstd') {
  const stream = method === 'zstd' ? zstd(plain) : deflateSync(plain);
  const sizes = [
    u32(plain.length),
    u32(24 + stream.length, plain.length),
    u64(32 + stream.length, plain.length),
  ];
  const hash = createHash('md5').update(plain).digest().subarray(0, 8);
  return joined('CCOB', u16(version, Number(method === 'zstd')), sizes[version - 1], hash, stream);
}

export function offloadBinary(image, chip) {
  const strings = joined(`triple\0amdgcn-amd-amdhsa\0arch\0${chip}\0`.padEnd(48, '\0'));
  const header = joined('\x10\xff\x10\xad', u32(1), u64(152 + image.length, 32, 40));
  return joined(
    header,
    u16(1, 4),
    u32(0),
    u64(72, 2, 152, image.length),
    u64(104, 111, 129, 134),
    strings,
    image,
  );
}

/** An x86-64 object with these sections, which are loaded data unless `flags` says otherwise. */
export function host(sections, flags = 2) {
  const names = ['', ...Object.keys(sections), '.shstrtab'].map((name) => `${name}\0`);
  const contents = [Buffer.alloc(0), ...Object.values(sections), joined(names)];
  const table = contents.map(({ length }, index) => {
    const [name, offset] = [sum(names.slice(0, index)), 64 + sum(contents.slice(0, index))];
    const type = index === 0 ? 0 : index === contents.length - 1 ? 3 : 1;
    return joined(u32(name, type), u64(flags, 0, offset, length), u32(0, 0), u64(1, 0));
  });
  const start = joined('\x7fELF\x02\x01\x01'.padEnd(16, '\0'), u16(1, 62), u32(1));
  const sizes = u16(64, 0, 0, 64, table.length, table.length - 1);
  return joined(start, u64(0, 0, 64 + sum(contents)), u32(0), sizes, contents, table);
}

/** Each format has its own way to give a name of over 100 bytes. */
export function tar(members, format = 'ustar') {
  const member = (name, kind, content, folder = '') => {
    const header = Buffer.alloc(512);
    header.write(name, 0, 100);
    header.write(content.length.toString(8).padStart(11, '0'), 124);
    header.write(kind, 156);
    header.write(format === 'gnu' ? 'ustar  ' : 'ustar\x0000', 257);
    header.write(folder, 345);
    return joined(header, content, Buffer.alloc(-content.length & 511));
  };
  const blocks = Object.entries(members).flatMap(([name, content]) => {
    const plain = member(name, '0', content);
    if (name.length <= 100) return plain;
    if (format === 'gnu') return [member('././@LongLink', 'L', joined(name, '\0')), plain];
    if (format === 'pax')
      return [member('x', 'x', joined(`${name.length + 10} path=${name}\n`)), plain];
    return member(basename(name), '0', content, dirname(name));
  });
  return joined(blocks, Buffer.alloc(1024));
}

/** With GNU's table of long names. */
export function archive(members) {
  const member = (name, body) =>
    joined(name.padEnd(48), `${body.length}`.padEnd(10), '`\n', body, '\n'.repeat(body.length % 2));
  const names = Object.keys(members).map((name) => `${name}/\n`);
  const bodies = Object.values(members).map((body, at) =>
    member(`/${sum(names.slice(0, at))}`, body),
  );
  return joined('!<arch>\n', member('//', joined(names)), bodies);
}

export function zip(members) {
  const [bodies, directory] = [[], []];
  for (const [name, content] of Object.entries(members)) {
    const packed = deflateRawSync(content);
    const fields = joined(
      u16(20, 0, 8, 0, 0),
      u32(crc32(content), packed.length, content.length),
      u16(name.length, 0),
    );
    directory.push(joined('PK\x01\x02', u16(20), fields, u16(0, 0, 0), u32(0, sum(bodies)), name));
    bodies.push(joined('PK\x03\x04', fields, name, packed));
  }
  const end = joined(
    'PK\x05\x06',
    u16(0, 0, bodies.length, bodies.length),
    u32(sum(directory), sum(bodies)),
    u16(0),
  );
  return joined(bodies, directory, end);
}

/** From one library's images by chip. */
export function kpack(images, scheme) {
  const all = Object.values(images);
  const frames = all.map(zstd).map((frame) => joined(u32(frame.length), frame));
  const data = scheme === 'none' ? joined(all) : joined(u32(all.length), frames);
  const byChip = Object.keys(images).map((chip, ordinal) => [
    chip,
    { ordinal, original_size: all[ordinal].length },
  ]);
  const index = {
    compression_scheme: scheme,
    toc: { 'lib/libk.so#0': Object.fromEntries(byChip) },
    blobs: all.map(({ length }, at) => ({ offset: 64 + sum(all.slice(0, at)), size: length })),
    zstd_offset: 64,
  };
  return joined('KPAK', u32(1), u64(64 + data.length), Buffer.alloc(48), data, encode(index));
}

export const kpackReference = (path) => Buffer.from(encode({ kpack_search_paths: [path] }));
