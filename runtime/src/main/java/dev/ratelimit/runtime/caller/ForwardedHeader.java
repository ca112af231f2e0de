package dev.ratelimit.runtime.caller;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The headers in which proxies list the hops of a request. They are read from the right, where the proxies wrote, so
 * nothing that a client put on the left can change how the rest is understood.
 */
enum ForwardedHeader {
    X_FORWARDED_FOR("X-Forwarded-For"),
    /** RFC 7239. */
    FORWARDED("Forwarded");

    final String header;

    ForwardedHeader(String header) {
        this.header = header;
    }

    /** The rightmost hop that is no proxy, or the leftmost if all are. Null if that entry is no address. */
    @Nullable
    InetAddress client(List<String> lines, Predicate<InetAddress> isProxy) {
        InetAddress hop = null;
        for (String line : lines.reversed()) {
            for (int end = line.length(); end > 0; ) {
                int separator = separatorBefore(line, end, ',');
                String entry = line.substring(separator + 1, end);
                end = separator;
                if (!entry.isBlank()) {
                    hop = Addresses.parse(this == FORWARDED ? forParameter(entry) : entry);
                    if (hop == null || !isProxy.test(hop)) {
                        return hop;
                    }
                }
            }
        }
        return hop;
    }

    private String forParameter(String element) {
        for (int end = element.length(); end > 0; ) {
            int separator = separatorBefore(element, end, ';');
            String pair = element.substring(separator + 1, end).strip();
            if (pair.regionMatches(true, 0, "for=", 0, 4)) {
                return pair.substring(4).replace("\"", "");
            }
            end = separator;
        }
        return "";
    }

    /** The last separator before {@code end} that is outside quotes, or -1. */
    private int separatorBefore(String text, int end, char separator) {
        boolean quoted = false;
        for (int i = end - 1; i >= 0; i--) {
            char c = text.charAt(i);
            if (c == separator && !quoted) {
                return i;
            }
            // Seen from inside a string, its opening quote follows `=`, and any other quote follows a backslash.
            if (c == '"' && this == FORWARDED && !(quoted && i > 0 && text.charAt(i - 1) == '\\')) {
                quoted = !quoted;
            }
        }
        return -1;
    }
}
