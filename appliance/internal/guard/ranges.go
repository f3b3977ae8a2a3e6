package guard

import (
	"net/netip"
	"slices"
)

// kind is what sort of place an address is.
type kind string

const (
	public    kind = "public"
	loopback  kind = "loopback"
	private   kind = "private"
	linkLocal kind = "link-local"
	special   kind = "special-purpose"
)

var (
	// metadata holds the cloud metadata services that are not link-local.
	metadata = prefixes("100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32", "fd20:ce::254/128")
	// sharedAndBenchmark are ranges from which VPNs hand out addresses.
	sharedAndBenchmark = prefixes("100.64.0.0/10", "198.18.0.0/15")
	reserved           = prefixes("0.0.0.0/8", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.51.100.0/24", "203.0.113.0/24",
		"224.0.0.0/3", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20")
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

func classify(ip netip.Addr) kind {
	switch ip = ip.Unmap().WithZone(""); {
	case ip.IsLoopback(), ip.IsUnspecified():
		return loopback
	case nat64.Contains(ip):
		// A gateway passes these on to the IPv4 address at their end.
		if bytes := ip.As16(); classify(netip.AddrFrom4([4]byte(bytes[12:]))) == public {
			return public
		}
		return special
	case ip.IsLinkLocalUnicast():
		return linkLocal
	case metadata.contain(ip):
		return special
	case ip.IsPrivate(), sharedAndBenchmark.contain(ip):
		return private
	case reserved.contain(ip), ip.Is6() && !globalIPv6.Contains(ip):
		return special
	}
	return public
}

type ranges []netip.Prefix

func prefixes(texts ...string) ranges {
	var all ranges
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func (r ranges) contain(ip netip.Addr) bool {
	return slices.ContainsFunc(r, func(prefix netip.Prefix) bool { return prefix.Contains(ip) })
}
