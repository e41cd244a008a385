import { startLight } from "./light";

startLight();
