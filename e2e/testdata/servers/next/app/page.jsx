import Link from 'next/link';

export default function Home() {
  return <Link href="/order">Your order</Link>;
}
