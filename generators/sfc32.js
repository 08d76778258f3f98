// Sound: sfc32, as raw 32-bit words.
//
//   rngsdp audit --cmd 'node generators/sfc32.js {seed}' --word 32
let a = 0, b = Number(process.argv[2] ?? 1) | 0, c = 0, counter = 1;

function next() {
  const result = (a + b + counter) | 0;
  counter = (counter + 1) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result;
}

function write(error) {
  if (error) return;
  const words = new Int32Array(16384);
  for (let i = 0; i < words.length; i++) words[i] = next();
  process.stdout.write(new Uint8Array(words.buffer), write);
}

for (let i = 0; i < 20; i++) next();
process.stdout.on("error", () => process.exit());
write();
