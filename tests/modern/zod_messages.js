// Incoming messages validated with zod.
import { z } from "zod";

const Reading = z.object({ unit: z.enum(["C", "%", "hPa"]), value: z.number().min(-50).max(1100) });
const Message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("report"), node: z.string().regex(/^[a-z]+-\d+$/), readings: z.array(Reading).min(1) }),
  z.object({ type: z.literal("config"), period: z.number().int().positive().default(60), label: z.string().max(12).optional() }),
]);

let accepted = 0;
let problems = 0;
for (let i = 0; i < 8000; i++) {
  const message = i % 3
    ? { type: "report", node: `shed-${i}`, readings: [{ unit: "C", value: i % 40 }, { unit: i % 17 ? "%" : "K", value: 55.5 }] }
    : { type: "config", label: "x".repeat(i % 14) };
  const result = Message.safeParse(message);
  if (result.success) accepted++;
  else problems += result.error.issues.length;
}
console.log(accepted, problems);
