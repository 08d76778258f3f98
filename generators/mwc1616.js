// Flawed: the Math.random() of Chrome and Node until 2015, as one float on each line.
//
//   node generators/mwc1616.js | rngsdp audit -
let high = Number(process.argv[2] ?? 1) >>> 0, low = 2;

function random() {
  high = 18030 * (high & 0xffff) + (high >>> 16);
  low = 30903 * (low & 0xffff) + (low >>> 16);
  return (((high << 16) + (low & 0xffff)) >>> 0) / 2 ** 32;
}

function write(error) {
  if (!error) process.stdout.write(Array.from({ length: 4096 }, random).join("\n") + "\n", write);
}

process.stdout.on("error", () => process.exit());
write();
