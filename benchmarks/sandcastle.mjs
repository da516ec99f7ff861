// The same work as line.py's, on sandcastle with no container: a branch, a build, the check and a review.
import { createSandbox } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";

const instant = (command) => ({
  name: "instant",
  env: {},
  captureSessions: false,
  buildPrintCommand: ({ prompt }) => ({ command: `cat >/dev/null; ${command}`, stdin: prompt }),
  parseStreamLine: () => [],
});

for (let ticket = 1; ticket <= Number(process.argv[2]); ticket++) {
  const sandbox = await createSandbox({ branch: `alf/peer/${ticket}`, sandbox: noSandbox() });
  const build = instant(`echo x > t${ticket}.txt && git add t${ticket}.txt && git commit -qm ${ticket}`);
  const built = await sandbox.run({ agent: build, prompt: "Build it." });
  if (built.commits.length !== 1) throw new Error(`ticket ${ticket} was lost`);
  await sandbox.exec("true");
  await sandbox.run({ agent: instant("true"), prompt: "Review it." });
  await sandbox.close();
}
