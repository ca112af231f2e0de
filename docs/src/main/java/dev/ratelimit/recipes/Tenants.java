package dev.ratelimit.recipes;

import dev.ratelimit.BlockingCallerResolver;
import dev.ratelimit.Caller;
import dev.ratelimit.Rate;
import dev.ratelimit.RateLimited;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import java.security.Principal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

@ApplicationScoped
public class Tenants implements BlockingCallerResolver {
    private final DataSource database;

    Tenants(DataSource database) {
        this.database = database;
    }

    @Override
    public @Nullable Caller resolve(RoutingContext request, @Nullable Principal user) {
        if (user == null) {
            return null;
        }
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement(
                        "select t.id, plan, per_minute from tenant t join member m on m.tenant = t.id where m.name = ?")) {
            query.setString(1, user.getName());
            try (ResultSet row = query.executeQuery()) {
                return row.next() ? tenant(row) : null;
            }
        } catch (SQLException e) {
            throw new IllegalStateException("The tenant could not be read", e);
        }
    }

    private static Caller tenant(ResultSet row) throws SQLException {
        Caller tenant = Caller.of(row.getString("id")).withPlan(row.getString("plan"));
        long agreed = row.getLong("per_minute");
        return agreed == 0 ? tenant : tenant.withLimit(RateLimited.DEFAULT, new Rate(agreed, Duration.ofMinutes(1)));
    }
}
