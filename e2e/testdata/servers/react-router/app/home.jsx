import { Link } from 'react-router';

export default function Home() {
  return <Link to="/order">Your order</Link>;
}
