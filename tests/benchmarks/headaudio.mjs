// HeadAudio from WAV files to their visemes as JSON. Each line of input names a file, and is answered with a count.
//
//     node headaudio.mjs PACKAGE_FOLDER OUT.json
//
// A file is 16-bit mono with a plain 44-byte header. It is fed in a browser's blocks, with HeadAudio's own defaults.

import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const BLOCK = 128;
const HEADER = 44;

const [folder, output] = process.argv.slice(2);
const { Processor } = await import(pathToFileURL(`${folder}/modules/processor.mjs`));
const { Training } = await import(pathToFileURL(`${folder}/modules/training.mjs`));
const prototypes = readFileSync(`${folder}/dist/model-en-mixed.bin`).toString("base64");
const { model } = await new Training().loadModel(`data:application/octet-stream;base64,${prototypes}`);

function visemes(source) {
  const file = readFileSync(source);
  const samples = new Int16Array(file.buffer, file.byteOffset + HEADER, (file.length - HEADER) / 2);
  const found = [];
  const postMessage = ({ event, viseme, t }) => event === "viseme" && viseme !== null && found.push([t, viseme]);
  const processor = new Processor({ sampleRate: file.readUInt32LE(24) }, { port: { postMessage } });
  processor._onmessage({ data: { event: "model", model } });
  const block = new Float32Array(BLOCK);
  for (let start = 0; start + BLOCK <= samples.length; start += BLOCK) {
    for (let index = 0; index < BLOCK; index++) block[index] = samples[start + index] / 32768;
    processor.process(block);
  }
  return found;
}

for await (const source of createInterface({ input: process.stdin })) {
  const found = visemes(source);
  writeFileSync(output, JSON.stringify(found));
  console.log(found.length);
}
