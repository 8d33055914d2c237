package checks;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Follows the literals of one method, in order, to see what it looks up by reflection. */
final class Reflection {
    private static final Object UNKNOWN = new Object();
    private static final Object PARAMETERS = new Object();
    private static final Set<String> LOOK_UPS = Set.of("getMethod", "getConstructor");
    private static final Map<String, Type> PRIMITIVES = Map.of("java/lang/Integer", Type.INT_TYPE,
            "java/lang/Long", Type.LONG_TYPE, "java/lang/Boolean", Type.BOOLEAN_TYPE);

    /** Strings and types, with a mark where an array of parameters begins. */
    private final List<Object> seen = new ArrayList<>();
    private final Map<Integer, Object> locals = new HashMap<>();

    /** {@code owner} is null if it could not be followed, and {@code signature} if only the class is looked up. */
    record LookUp(String owner, String signature) {}

    /** Takes each instruction in turn. Null unless this one looks something up. */
    LookUp follow(AbstractInsnNode instruction) {
        if (instruction instanceof LdcInsnNode constant) {
            seen.add(constant.cst);
        } else if (instruction instanceof FieldInsnNode field) {
            seen.add("TYPE".equals(field.name) && PRIMITIVES.containsKey(field.owner)
                    ? PRIMITIVES.get(field.owner) : UNKNOWN);
        } else if (instruction instanceof TypeInsnNode array) {
            seen.add(array.getOpcode() == Opcodes.ANEWARRAY && "java/lang/Class".equals(array.desc)
                    ? PARAMETERS : UNKNOWN);
        } else if (instruction instanceof VarInsnNode local && local.getOpcode() == Opcodes.ASTORE) {
            locals.put(local.var, pop());
        } else if (instruction instanceof VarInsnNode local && local.getOpcode() == Opcodes.ALOAD) {
            seen.add(locals.getOrDefault(local.var, UNKNOWN));
        } else if (instruction instanceof MethodInsnNode call) {
            return call(call);
        }
        return null;
    }

    private LookUp call(MethodInsnNode call) {
        boolean isOnClass = "java/lang/Class".equals(call.owner);
        if (isOnClass && "forName".equals(call.name) && pop() instanceof String name) {
            seen.add(Type.getObjectType(name.replace('.', '/')));
            return new LookUp(name.replace('.', '/'), null);
        }
        LookUp found = null;
        if (isOnClass) {
            found = LOOK_UPS.contains(call.name) ? member("getConstructor".equals(call.name)) : new LookUp(null, null);
        }
        seen.add(UNKNOWN);
        return found;
    }

    private LookUp member(boolean isConstructor) {
        StringBuilder parameters = new StringBuilder();
        Object last = pop();
        while (last instanceof Type type) {
            parameters.insert(0, type.getDescriptor());
            last = pop();
        }
        Object name = isConstructor ? "<init>" : pop();
        return PARAMETERS.equals(last) && name instanceof String && pop() instanceof Type owner
                ? new LookUp(owner.getInternalName(), name + "(" + parameters + ")")
                : new LookUp(null, null);
    }

    private Object pop() {
        return seen.isEmpty() ? UNKNOWN : seen.remove(seen.size() - 1);
    }
}
