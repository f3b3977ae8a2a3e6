// Five pages, each with one bug. A comment marks the line that an agent should be led to.
import { createRoot } from "react-dom/client";
import { Cart } from "./Cart.jsx";
import { Checkout } from "./Checkout.jsx";
import { Profile } from "./Profile.jsx";
import { Search } from "./Search.jsx";
import { Votes } from "./Votes.jsx";

const Page = { throw: Profile, sum: Cart, stale: Votes, covered: Checkout, race: Search }[location.search.slice(1)];
createRoot(document.getElementById("root")).render(<Page />);
