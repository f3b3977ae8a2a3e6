import { down } from "./down.js";
import { up } from "./up.js";

const count = document.getElementById("count");
document.getElementById("up").onclick = () => up(count);
document.getElementById("down").onclick = () => down(count);
