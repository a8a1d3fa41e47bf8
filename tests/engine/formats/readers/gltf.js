// Prints the codes of the errors that Khronos's validator finds in each file.
const fs = require("fs");
const validator = require("gltf-validator");

async function errors(path) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), { maxIssues: 0 });
  return report.issues.messages.filter((message) => message.severity === 0).map((message) => message.code);
}

Promise.all(process.argv.slice(2).map(errors)).then((lists) => console.log(JSON.stringify(lists)));
