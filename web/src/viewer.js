// All that needs three.js, which is shipped once: .html files embed this, and the studio loads it.

export { Avatar } from "./avatar.js";
export { play } from "./player.js";
export { Stage } from "./stage.js";
